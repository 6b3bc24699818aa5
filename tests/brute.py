"""The definitions, written out as plainly as possible. Nothing here imports corpusdb."""

import itertools
from collections import Counter
from fractions import Fraction

FEATURES = [
    "nocb", "cheapness", "coherence", "salience", "continue", "retain", "smooth_shift", "rough_shift",
    "page_focus", "shared", *(f"grid_{a}{b}" for a in "sox" for b in "sox"),
]  # fmt: skip
NOCB = [{"nocb": 1}]
KP = [{"nocb": 1, "cheapness": 1, "coherence": 1, "salience": 1}]
BFP = [{"continue": -1}, {"retain": -1}, {"smooth_shift": -1}, {"rough_shift": -1}]
METRICS = {
    "M.NOCB": NOCB,
    "M.CHEAP": [{"cheapness": 1}],
    "M.KP": KP,
    "M.BFP": BFP,
    "PF.NOCB": [{"page_focus": 1}, *NOCB],
    "PF.KP": [{"page_focus": 1}, *KP],
    "PF.BFP": [{"page_focus": 1}, *BFP],
}


def page_focus(cfs):
    entities = sorted({entity for cf in cfs for entity in cf})
    return max(
        entities, key=lambda e: (sum(bool(cf) and cf[0] == e for cf in cfs), sum(e in cf for cf in cfs)), default=None
    )


def features(cfs, order, focus=None, roles=None):
    counts = Counter()
    old_cb = None
    for a, b in itertools.pairwise(order):
        shared = [entity for entity in cfs[a] if entity in cfs[b]]
        cb = shared[0] if shared else None
        counts["shared"] += len(shared)
        for entity in shared if roles else ():
            counts[f"grid_{roles[a][cfs[a].index(entity)]}{roles[b][cfs[b].index(entity)]}".lower()] += 1
        if cb is None:
            counts["nocb"] += 1
            counts["page_focus"] += focus not in cfs[b]
        else:
            incoherent, not_salient = old_cb is not None and old_cb != cb, cb != cfs[b][0]
            counts["cheapness"] += cb != cfs[a][0]
            counts["coherence"] += incoherent
            counts["salience"] += not_salient
            if incoherent:
                counts["rough_shift" if not_salient else "smooth_shift"] += 1
            else:
                counts["retain" if not_salient else "continue"] += 1
        old_cb = cb
    return counts


def score(parts, counts):
    return tuple(sum(weight * counts[name] for name, weight in part.items()) for part in parts)


def space(units, first):
    return [order for order in itertools.permutations(units) if first is None or order[0] == first]


def scores(cfs, parts, first, roles=None):
    focus = page_focus(cfs)
    return {order: score(parts, features(cfs, order, focus, roles)) for order in space(range(len(cfs)), first)}


def classify(all_scores, reference):
    own, values = all_scores[tuple(reference)], list(all_scores.values())
    return sum(s < own for s in values), sum(s == own for s in values), sum(s > own for s in values)


def rate(counts):
    return 100 * Fraction(2 * counts[0] + counts[1], 2 * sum(counts))


def best(all_scores):
    lowest = min(all_scores.values())
    return [order for order, value in all_scores.items() if value == lowest]


def tau(a, b):
    pairs = list(itertools.combinations(a, 2))
    return 1 - Fraction(2 * sum(b.index(x) > b.index(y) for x, y in pairs), len(pairs))


def mean(values):
    values = list(values)
    return sum(values) / len(values)


def random_cfs(chance, n, entities=5):
    """CF lists among which some are empty and some repeat."""
    cfs = []
    for _ in range(n):
        if cfs and chance.random() < 0.25:
            cfs.append(list(chance.choice(cfs)))
        else:
            cfs.append(chance.sample([f"e{i}" for i in range(entities)], chance.choice([0, 1, 2, 2, 3])))
    return cfs


def random_formula(chance, names=FEATURES):
    return [
        {name: chance.choice([-9, -3, -1, 1, 2, 7]) for name in chance.sample(names, chance.randint(1, 4))}
        for _ in range(chance.randint(1, 3))
    ]


def spell(parts):
    return ", ".join(" ".join(f"{weight:+d}*{name}" for name, weight in part.items()) for part in parts)


def measures(a, b):
    """τ, perfect match, position accuracy and longest common subsequence."""
    n = len(a)
    common = max(k for k in range(1, n + 1) if set(itertools.combinations(a, k)) & set(itertools.combinations(b, k)))
    return [float(tau(a, b)), float(list(a) == list(b)), sum(x == y for x, y in zip(a, b, strict=True)) / n, common / n]


def tau_b(ours, theirs):
    """SciPy's, of two orderings as lists of tied groups, over the units that both have. None if there is none."""
    from scipy.stats import kendalltau

    a, b = ({unit: at for at, group in enumerate(groups) for unit in group} for groups in (ours, theirs))
    x, y = [a[unit] for unit in a if unit in b], [b[unit] for unit in a if unit in b]
    return float(kendalltau(x, y).statistic) if len(set(x)) > 1 and len(set(y)) > 1 else None


def random_groups(chance, n):
    """An ordering of some of n units, with some ties."""
    groups = []
    for unit in chance.sample(range(n), chance.choice([n, n, n - 1, chance.randint(1, n)])):
        if groups and chance.random() < 0.2:
            groups[-1].append(unit)
        else:
            groups.append([unit])
    return groups
