"""Other projects' benchmarks, each as a `Suite`."""
