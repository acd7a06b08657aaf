"""Benchmarks of the store: bulk writes, and PostgreSQL."""
