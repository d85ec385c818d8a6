"""What a deployment tells its caller, and asks."""

import logging
from collections.abc import Mapping
from pathlib import Path

from robotrial.core.errors import ConfigError
from robotrial.evaluation.runner import EvalListener

logger = logging.getLogger(__name__)


class DeployListener(EvalListener):
    """Override what you need."""

    def checked(self, facts: Mapping[str, str]) -> None:
        """A dry run has found nothing wrong. `facts` are what would be done, by topic."""

    def placed(self, out: Path) -> None:
        """Results go to this folder."""

    def notice(self, text: str) -> None:
        """Something that the operator should know now."""
        logger.warning(text)

    def confirm(self, question: str) -> bool:
        """Whether a real robot may move."""
        try:
            return input(f"{question} [y/N] ").strip().lower() in ("y", "yes")
        except EOFError:
            raise ConfigError(
                "Nobody is there to confirm the robot's motion. Pass --yes to allow it."
            ) from None
