"""The words that reports put beside a total. Sums that have none are found by arithmetic."""

import enum
import re
from collections.abc import Collection
from functools import lru_cache

MAX_LABEL_CHARS = 120


class Label(enum.IntEnum):
    """From the weakest to the strongest."""

    NONE = enum.auto()
    COMPANY = enum.auto()
    """"Total Gas Ltd", which is more likely a name than the total for Gas Ltd."""
    MENTION = enum.auto()
    """"Total for Alder", but also "Total Energies"."""
    WORD = enum.auto()
    """"Total" alone, which is a company too."""
    TOTAL = enum.auto()
    """"Grand total", which can be nothing else."""
    BALANCE = enum.auto()
    """"Opening balance" or "Net income": no record, but no sum of the rows above either."""


def any_of(words: str) -> str:
    """An underscore stands for a space or a hyphen, which may be missing."""
    return "|".join(words.split()).replace("_", "[- ]?")


ALSO_NAMES = any_of("totals? sum summa suma soma somma results? ergebnis celkem spolu jumlah σ")
TOTALS = any_of(
    """sub_tota(?:ls?|le|al) sous_total totale totali totaux totales totais totaal totalt totalen
    eindtotaal (?:gesamt|zwischen|end)?summe gesamt(?:ergebnis|betrag)? insgesamt teilergebnis
    (?:del|slut)summa i_alt yhteensä kokku kopā iš_viso razem ogółem łącznie součet összesen
    végösszeg ukupno skupaj toplamı? итого? всего всього разом общо укупно σύνολο סה"כ סה״כ
    المجموع الإجمالي الاجمالي مجموع إجمالي جمع कुल tổng(?:_cộng)? cộng"""
)
# These scripts put no spaces between words.
UNSPACED = any_of("[合总總小共総]_[计計] 汇总 匯總 彙總 集計 总额 總額 합_계 소_계 총_계 총합 รวม")
QUALIFIERS = any_of(
    """grand overall report page running final net gross amount due general générale? geral gran
    complessivo generale genel ara общий γενικό ทั้งหมด ทั้งสิ้น ยอด 本[期月日页頁年] 総 총"""
)
BALANCES = any_of(
    """(?:opening|closing|beginning|ending|starting|previous|new)_balance balance_(?:[bc]/[fd]|due)
    (?:balance_)?(?:brought|carried)_forward balance_forward (?:gross|net|operating)_(?:profit|loss)
    net_(?:operating_|other_|ordinary_)?income net_(?:assets|movement|earnings) average
    (?:balance|solde|saldo|kontostand)(?=_(?:as|at|au|al|am|on|per)\\b)
    (?:anfangs|end|schluss|alter_|neuer_)(?:saldo|bestand|kontostand) saldovortrag übertrag
    saldo_(?:inicial|final|anterior|iniziale|finale)
    solde_(?:initial|final) (?:ancien|nouveau)_solde
    [期年月][初末][余餘][额額] 本[年期月]累[计計] 累[计計]
    上[年期月]结转 承前页 过次页 [前次][月期]繰越"""
)

# It ends 東京計, a total, but also the words for audit, design, accounts and statistics.
SUFFIX = "(?<![审審设設会會统統時估])[计計]"
DECORATION = re.compile(r"\(.*?\)|（.*?）|[*:：=\[\]【】<>.-]")
WORDS = f"{ALSO_NAMES}|{TOTALS}|{UNSPACED}"
PATTERNS = {
    Label.WORD: re.compile(ALSO_NAMES),
    Label.TOTAL: re.compile(rf"(?:(?:{QUALIFIERS}) ?)*(?:{WORDS})(?: ?(?:{QUALIFIERS}|{WORDS}))*"),
    Label.BALANCE: re.compile(rf"(?:{BALANCES})(?: (?:a[stulm] |on |per |for |\d).*)?"),
    Label.MENTION: re.compile(
        rf"(?:(?:{QUALIFIERS}) )?(?:(?:{WORDS})\b|{UNSPACED}).*"
        rf"|.*(?:\b(?:{WORDS})|{UNSPACED}|{SUFFIX})"
    ),
}
COMPANY = re.compile(r".* (?:s ?[ae]|s ?a ?s|ltd|limited|inc|llc|plc|gmbh|ag|b ?v|corp|co)")
# Every label holds a word that this finds.
HINT = re.compile(
    f"{WORDS}|^alt|viso|balance|forward|profit|loss|^net|average|saldo|stand|übertrag|solde"
    "|[*计計계额額转页越]"
)
WITHOUT_DIGITS = str.maketrans("0123456789", " " * 10)


def labels_among(texts: Collection[str]) -> dict[str, Label]:
    """Looks at the words first, which in a large column are far fewer than the texts."""
    words = set(" ".join(texts).lower().translate(WITHOUT_DIGITS).split())
    hints = {hint[0] for hint in map(HINT.search, words) if hint}
    if not hints:
        return {}
    has_hint = re.compile("|".join(map(re.escape, hints))).search
    labels = ((text, label_of(text)) for text in texts if has_hint(text.lower()))
    return {text: label for text, label in labels if label is not Label.NONE}


@lru_cache(maxsize=1000)
def label_of(text: str) -> Label:
    if len(text) > MAX_LABEL_CHARS:
        return Label.NONE
    if set(text) - {" "} == {"*"}:
        return Label.WORD  # SAP marks the levels of its totals with stars.
    words = " ".join(DECORATION.sub(" ", text.lower()).split())
    label = next((label for label, form in PATTERNS.items() if form.fullmatch(words)), Label.NONE)
    return Label.COMPANY if label is Label.MENTION and COMPANY.fullmatch(words) else label
