"""Write demo.jsonl: 16 made-up museum exhibits of six facts each, ordered by four simulated experts.

Nothing in it is real. E0, E1 and E2 like an ordering that stays with its topic and follows a rough plan, and
choose among such orderings with some noise. E3 has a strategy of its own: from the far background inwards.

Run: python data/make_demo.py > data/demo.jsonl
"""

import itertools
import json
import math
import random

SEED = 2005

# Each fact is `predicate first second: sentence`, and `it` is the exhibit. They are listed in the order of
# the rough plan: what the thing is, what it shows, who made it and when, and where it is now.
EXHIBITS = {
    "amphora": """
        subclass it amphora: This exhibit is an amphora.
        depicts it wedding: It shows a wedding procession.
        painted_in it hill_workshop: It was decorated in a workshop on the hill.
        known_for hill_workshop birds: That workshop is known for long-legged birds.
        kept_in it north_gallery: The amphora stands in the north gallery.
        opened_in north_gallery year_1921: The north gallery opened in 1921.""",
    "coin": """
        subclass it coin: This exhibit is a coin.
        made_of it silver: It is made of silver.
        depicts it owl: It bears an owl.
        symbol_of owl wisdom: The owl stood for wisdom.
        struck_in it harbour_mint: The coin was struck at the harbour mint.
        closed_by harbour_mint flood: A flood put an end to that mint.""",
    "helmet": """
        subclass it helmet: This exhibit is a helmet.
        made_of it bronze: It was hammered from one sheet of bronze.
        alloy_of bronze copper: Bronze is mostly copper.
        worn_by it foot_soldier: The helmet was worn by a foot soldier.
        carried foot_soldier round_shield: Such a soldier also carried a round shield.
        found_in it river_bed: The helmet was found in a river bed.""",
    "lamp": """
        subclass it lamp: This exhibit is a lamp.
        made_of it clay: It is made of clay.
        burned it olive_oil: It burned olive oil.
        pressed_in olive_oil autumn: The oil was pressed each autumn.
        found_in it bakery: The lamp was found in a bakery.
        stood_beside bakery market: The bakery stood beside the market.""",
    "mirror": """
        subclass it mirror: This exhibit is a hand mirror.
        depicts it dancer: A dancer is engraved on its back.
        holds dancer tambourine: The dancer holds a tambourine.
        dates_from it classical_period: The mirror dates from the classical period.
        found_in it hill_tomb: It was found in a tomb on a hill.
        opened_in hill_tomb year_1898: The tomb was opened in 1898.""",
    "mosaic": """
        subclass it mosaic: This exhibit is a floor mosaic.
        depicts it octopus: It shows an octopus.
        made_of it pebbles: It is made of pebbles.
        gathered_on pebbles beach: The pebbles were gathered on a beach.
        found_in it bath_house: The mosaic lay in a bath house.
        fed_by bath_house hot_spring: A hot spring fed the bath house.""",
    "statuette": """
        subclass it statuette: This exhibit is a statuette.
        depicts it shepherd: It shows a shepherd.
        carries shepherd lamb: The shepherd carries a lamb.
        made_of it marble: The statuette is carved from marble.
        quarried_on marble island: The marble was quarried on an island.
        lies_off island east_coast: That island lies off the east coast.""",
    "cup": """
        subclass it cup: This exhibit is a drinking cup.
        used_at it banquets: It was used at banquets.
        ended_with banquets songs: Banquets ended with songs.
        painted_in it quay_workshop: The cup was decorated in a workshop by the quay.
        known_for quay_workshop ivy_borders: That workshop is known for its ivy borders.
        kept_in it study_room: The cup is kept in the study room.""",
    "ring": """
        subclass it ring: This exhibit is a signet ring.
        made_of it gold: It is made of gold.
        depicts it ship: Its seal shows a ship.
        owned_by it merchant: It belonged to a merchant.
        traded_in merchant grain: The merchant traded in grain.
        shipped_from grain delta: The grain came from the delta.""",
    "loom_weight": """
        subclass it loom_weight: This exhibit is a loom weight.
        stamped_with it rosette: It is stamped with a rosette.
        mark_of rosette weaving_shop: The rosette was the mark of a weaving shop.
        produced weaving_shop sails: That shop made sails.
        dates_from it archaic_period: The weight dates from the archaic period.
        found_in it well: It was found down a well.""",
    "flute": """
        subclass it flute: This exhibit is a flute.
        made_of it bone: It is cut from bone.
        played_at it harvest_feast: It was played at the harvest feast.
        lasted harvest_feast three_days: The feast lasted three days.
        found_in it shrine: The flute was found in a shrine.
        stood_beside shrine threshing_floor: The shrine stood beside a threshing floor.""",
    "tablet": """
        subclass it tablet: This exhibit is a clay tablet.
        records it wool_delivery: It records a delivery of wool.
        sent_to wool_delivery palace: The wool went to the palace.
        destroyed_by palace fire: The palace was lost in a fire.
        written_by it scribe: The tablet was written by a left-handed scribe.
        kept_in it archive_room: It is kept in the archive room.""",
    "mask": """
        subclass it mask: This exhibit is a model of an actor's mask.
        depicts it cook: It shows a cook.
        appears_in cook comedies: The cook was a stock figure of comedies.
        staged_in comedies winter: Comedies were staged in winter.
        made_of it terracotta: The model is made of terracotta.
        dates_from it hellenistic_period: It dates from the Hellenistic period.""",
    "flask": """
        subclass it flask: This exhibit is a perfume flask.
        made_of it glass: It is made of blue glass.
        coloured_with glass cobalt: The glass was coloured with cobalt.
        held it rose_oil: The flask held rose oil.
        sold_in rose_oil market: Rose oil was sold in the market.
        kept_in it south_gallery: The flask stands in the south gallery.""",
    "anchor": """
        subclass it anchor: This exhibit is an anchor.
        made_of it limestone: It is a pierced slab of limestone.
        belonged_to it cargo_ship: It belonged to a cargo ship.
        loaded_with cargo_ship roof_tiles: The ship was loaded with roof tiles.
        sank_off cargo_ship cape: It sank off a cape.
        raised_in it year_1974: The anchor was raised in 1974.""",
    "sundial": """
        subclass it sundial: This exhibit is a sundial.
        divided_into it twelve_hours: Its bowl is divided into twelve hours.
        varied_with twelve_hours seasons: The hours grew and shrank with the seasons.
        stood_in it gymnasium: The sundial stood in a gymnasium.
        paid_for_by gymnasium town_council: The town council paid for the gymnasium.
        kept_in it courtyard: The sundial is now in the courtyard.""",
}


def awkwardness(order: tuple[int, ...], args: list[list[str]]) -> float:
    """How little E0, E1 and E2 like an ordering."""
    cost = 0.35 * sum(a > b for a, b in itertools.combinations(order, 2))
    for before, now in itertools.pairwise(order):
        if not set(args[before]) & set(args[now]):
            cost += 1.0 if args[now][0] == args[0][0] else 5.0  # going back to the exhibit is no great jump
        elif args[now][0] not in args[before]:
            cost += 2.0
    return cost


def pick(chance: random.Random, costs: dict[tuple[int, ...], float]) -> tuple[int, ...]:
    """An ordering, with odds of exp(-cost). Only `random()` is promised to stay the same in every Python."""
    return min(costs, key=lambda order: costs[order] + math.log(-math.log(chance.random())))


def text(name: str, table: str, chance: random.Random) -> dict[str, object]:
    rows = [line.strip().split(": ") for line in table.strip().splitlines()]
    args = [[f"this_{name}" if arg == "it" else arg for arg in fact.split()[1:]] for fact, _ in rows]
    ids = ["a", *sorted("bcdef", key=lambda _: chance.random())]  # so that the ids give no order away
    space = [(0, *rest) for rest in itertools.permutations(range(1, 6))]
    shared = {order: awkwardness(order, args) for order in space}
    inwards = {order: 0.9 * sum(a < b for a, b in itertools.combinations(order, 2)) for order in space}
    orders = {"E0": shared, "E1": shared, "E2": shared, "E3": inwards}
    units = [
        {"id": unit, "fact": f"{fact.split()[0]}({', '.join(own)})", "sentence": sentence}
        for unit, (fact, sentence), own in zip(ids, rows, args, strict=True)
    ]
    return {
        "id": name,
        "ordered": False,
        "first": "a",
        "page_focus": args[0][0],
        "meta": {"synthetic": True, "genre": "museum label"},
        "units": sorted(units, key=lambda unit: unit["id"]),
        "orderings": {expert: [ids[at] for at in pick(chance, costs)] for expert, costs in orders.items()},
    }


if __name__ == "__main__":
    generator = random.Random(SEED)
    for exhibit, facts in EXHIBITS.items():
        print(json.dumps(text(exhibit, facts, generator)))
