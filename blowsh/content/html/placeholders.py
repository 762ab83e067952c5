"""The wording that stands in for content until scripts have run."""

import re

_LOADING = re.compile(
    r"\W*(?:(?:still |now )?(?:loading|fetching|initiali[sz]ing|redirecting)"
    r"(?:(?: [\w'-]+){1,4} ?(?:\.\.\.?|…)| (?:content|data|page|app|application|results))?"
    r"|(?:the )?(?:page|app|content) is loading|please wait|one moment|just a (?:moment|second)"
    r"|chargement(?: en cours)?|cargando|carregando|caricamento|wird geladen|lädt|laden"
    r"|загрузка|(?:正在)?加[载載]中?|読み込み中|로딩 ?중)"
    r"(?:\W+please wait)?[\W\d]*",
    re.IGNORECASE,
)
_NEEDS_SCRIPTS = re.compile(
    r"(?:enable|turn on|activate|requires?|needs?|without|activez?r?|activa|habilit\w+"
    r"|aktivieren sie)"
    r" (?:\w+ ){0,2}(?:javascript|js)\b"
    r"|javascript (?:is |must be |needs to be |seems to be |appears to be )?"
    r"(?:required|disabled|enabled|not enabled|not available|turned off|aktivieren)",
    re.IGNORECASE,
)


def is_loading(line: str) -> bool:
    return len(line) < 80 and _LOADING.fullmatch(line) is not None


def asks_for_scripts(line: str) -> bool:
    return len(line) < 300 and _NEEDS_SCRIPTS.search(line) is not None


def is_placeholder(line: str) -> bool:
    return is_loading(line) or asks_for_scripts(line)
