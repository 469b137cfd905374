"""`hedgemeter label-studio`."""

import click


@click.group("label-studio")
def label_studio() -> None:
    """Work with sessions that are answered in Label Studio."""
