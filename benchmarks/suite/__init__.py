"""The sections of benchmarks/acceptance."""
