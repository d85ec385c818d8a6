from pathlib import Path

TASKS = Path(__file__).parent / "tasks"
"""One small task of each line."""
