"""Several search engines asked at once, and their answers fused."""
