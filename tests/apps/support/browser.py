"""Headless Chromium, for local files alone."""

from pathlib import Path

CHROMIUM = "chromium"


def browser_command(scratch: Path, *arguments: str) -> list[str]:
    """Its sandbox does not start as root, which is how containers run."""
    return [CHROMIUM, "--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage",
            "--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND",
            f"--user-data-dir={scratch}/profile", *arguments]
