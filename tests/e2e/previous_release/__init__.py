"""Runs the programs of release 0.2.0 beside today's. scripts/lib/previous_release.sh builds them."""

from .release import CURRENT, PREVIOUS, Release

__all__ = ["CURRENT", "PREVIOUS", "Release"]
