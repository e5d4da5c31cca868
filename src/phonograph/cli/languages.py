"""`phonograph languages`."""

import click

from phonograph.cli._progress import say


@click.command("languages")
def command() -> None:
    """List the languages, and how each is pronounced."""
    from phonograph.g2p.languages.catalogue import describe_service
    from phonograph.text.language import language_names

    names = language_names() | {"ipa": "A transcript in IPA"}
    width = max(map(len, names.values()))
    lines = [f"{code:<4} {name:<{width}}  {describe_service(code)}\n" for code, name in names.items()]
    # UTF-8 whatever the console's code page, which may lack the letters of a name.
    click.echo("".join(lines).encode(), nl=False)
    say("Any other code of ISO 639 is taken too, and its letters are sounded out.")
    say("The share of phones that are wrong is of guesses, for words of the language's list that training left out.")
