"""The measurements in docs/measurements.md. Run them with `python -m benchmarks`."""
