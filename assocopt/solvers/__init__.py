"""The methods behind `solve`. They know nothing of frames, boxes or files."""
