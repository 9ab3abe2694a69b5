"""Images: files, colour, resampling, degradation, patches, oriented bands and metrics."""
