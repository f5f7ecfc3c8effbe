"""Printing results as Markdown, ready for the docs."""

import click


def print_row(*cells):
    click.echo(f"| {' | '.join(cells)} |")


def print_header(*titles):
    print_row(*titles)
    click.echo("|" + "---|" * len(titles))
