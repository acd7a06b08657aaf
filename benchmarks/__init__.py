"""Benchmarks, one topic a folder."""
