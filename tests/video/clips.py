"""Small drawn videos, with their boxes."""

import cv2
import numpy as np
import pandas as pd

FPS, LENGTH, WIDTH, HEIGHT = 10, 60, 320, 160
BOX = ["left", "top", "width", "height"]
SHIRTS = [(40, 40, 200), (200, 90, 30)]
FRAME = np.arange(1, LENGTH + 1)


def boxes(person, left, top=50.0):
    table = pd.DataFrame({"frame": FRAME, "id": person + 1, "left": left, "top": top})
    return table.assign(width=28.0, height=60.0, person=person)


def meeting():
    """Two people walk up to each other and turn back. Motion says that they passed."""
    away = 3.0 * abs(FRAME - 30.5)
    return pd.concat([boxes(0, 140 - away), boxes(1, 140 + away)], ignore_index=True)


def swapped(truth):
    """What a tracker makes of the meeting: it loses both, and then mixes them up."""
    table = truth.query("not 26 < frame < 35")
    return table.assign(id=table.id.where(table.frame < 30, 3 - table.id))


def detour():
    """One person, who leaves the straight line between frames 25 and 37."""
    return boxes(0, 20 + 2.0 * FRAME, 30 + 16 * np.sin(np.pi * np.clip((FRAME - 25) / 12, 0, 1)))


def images(truth, pan=0):
    rng = np.random.default_rng(0)
    ground = cv2.resize(rng.integers(110, 150, (8, 16, 3), np.uint8), (WIDTH, HEIGHT))
    cloth = cv2.resize(rng.integers(-50, 50, (12, 7)).astype(float), (28, 60))[..., None]
    for frame in FRAME:
        image = np.roll(ground, pan * frame, axis=1) + rng.normal(0, 3, ground.shape[:2])[..., None]
        for row in truth[truth.frame == frame].itertuples():
            x, y = round(row.left), round(row.top)
            image[y : y + 60, x : x + 28] = SHIRTS[row.person] + cloth
        yield image.clip(0, 255).astype(np.uint8)


def write_video(path, truth, pan=0):
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter_fourcc(*"MJPG"), FPS, (WIDTH, HEIGHT))
    for image in images(truth, pan):
        writer.write(image)
    writer.release()
    return path


def write_frames(folder, truth):
    """Without leading zeros, so that the order of the names is not that of the frames."""
    folder.mkdir()
    for number, image in enumerate(images(truth), 1):
        cv2.imwrite(str(folder / f"frame{number}.bmp"), image)
    return folder


def is_right(result):
    given = result[~result.filled]
    return given.track.nunique() == len(given.groupby(["track", "person"])) == 2
