"""From detections, tracklets and occupancy grids to problems, and back to tracks."""
