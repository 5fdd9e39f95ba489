"""The words that label a summary row, by the statistic that they stand for."""

# RE2 and Python patterns alike, for text in any case.
STATISTICS = {
    "sum": r"(sub-?|sous-|grand)?tota(ls?|le|les|li|al|ux|is|lt)|sums?|summe|summa|somme|somma|suma"
    r"|soma|som|(zwischen|gesamt|end)summe|(ins)?gesamt(ergebnis)?|(teil)?ergebnis|eindtotaal"
    r"|razem|ogółem|celkem|yhteensä|toplam|összesen|i alt|overall|итого?|всего|σύνολο"
    r"|[合总總小総][计計]|汇总|集計|합계|소계|총계",
    "mean": r"averages?|avg|mean|mittelwert|durchschnitt|moyenne|promedio|m[eé]dia|gemiddelde?"
    r"|średnia|среднее|平均[值値]?|평균",
    "median": r"m[eé]dian[ae]?|mediaan|медиана|中央値|中位数",
    "deviation": r"st(an)?d(ard)?[. _]*(dev(iation)?|abw(eichung)?)|st\.? ?dev(\.?[sp])?|std|s\.?d"
    r"|[eé]cart[- ]type|desviaci[oó]n (est[aá]ndar|t[ií]pica)|desvio[- ]padr[aã]o"
    r"|deviazione standard|標準偏差|标准差",
    "variance": r"var|varian(ce|za?)",
    "error": r"st(an)?d(ard)?[. _]*err(or)?|sem?",
    "min": r"m[ií]n(imum|imo)?|lowest",
    "max": r"m[aá]x(imum|imo)?|highest",
    "count": r"count|n|anzahl|nombre|recuento|aantal",
}


def label_pattern(*statistics: str) -> str:
    """Matches a cell that starts or ends with a word for one of these: "Coast Total", "Mean:"."""
    words = "|".join(STATISTICS[name] for name in statistics)
    return rf"(?i)^[\s*(\-]*({words})([\s.:(\-]|$)|[\s(\-]({words})[\s.:*)]*$"
