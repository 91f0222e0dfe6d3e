"""The words that synthetic users, films and places are named with."""
# ruff: noqa: SIM905

ANIMALS = """
Ant Bear Crow Deer Eel Fox Goat Hare Ibis Jay Koala Lynx Mole Newt Otter Panda Quail Robin Seal Toad Urchin
Vole Wren Yak Zebra Badger Crane Dove Elk Finch Gecko Heron Lark Moose Owl Puffin Raven Swan Tiger Walrus
Wolf
""".split()

COLOURS = """
Amber Aqua Azure Beige Blue Bronze Cherry Cobalt Copper Coral Cream Crimson Cyan Ebony Gold Green Grey
Indigo Ivory Khaki Lemon Lilac Lime Maroon Mauve Mint Navy Ochre Orange Peach Pink Plum Purple Red Rust
Sepia Silver Slate Teal Yellow
""".split()

TITLE_WORDS = """
Last First Silent Hidden Broken Golden Distant Midnight Forgotten Burning Frozen Secret Little Endless
Crooked Hollow Restless Borrowed Second Lucky Winter Summer Paper Velvet Stolen
""".split()

# A genre's title nouns, and its tags.
GENRES = {
    "sci-fi": (
        "Orbit Android Nebula Signal Comet Colony Reactor Galaxy Portal Clone Rocket Quasar Moonbase Circuit",
        "space robots aliens future time-travel dystopia",
    ),
    "romance": (
        "Kiss Letter Wedding Promise Waltz Bouquet Heart Serenade Embrace Picnic Locket Vow Sonnet Darling",
        "love tearjerker period letters slow-burn reunion",
    ),
    "horror": (
        "Crypt Ghoul Cellar Curse Scream Coffin Phantom Attic Ritual Fang Seance Shroud Tomb Howl",
        "ghosts monsters gore haunted occult zombies",
    ),
    "comedy": (
        "Prank Blunder Roommate Muddle Clown Pickle Caper Fiasco Banana Hiccup Uncle Noodle Wig Goof",
        "slapstick satire buddies parody farce road-trip",
    ),
    "crime": (
        "Alibi Heist Witness Verdict Ransom Suspect Motive Informant Vault Getaway Clue Racket Bribe Mob",
        "detective noir gangsters courtroom twist robbery",
    ),
    "adventure": (
        "Voyage Summit Compass Jungle Island Treasure Canyon Caravan Glacier Map Lagoon Trail Raft Oasis",
        "quest pirates survival explorers swords wilderness",
    ),
}

# A neighbourhood's typical categories.
DISTRICTS = {
    "Old Town": ["Museum", "Gallery", "Theatre"],
    "Harbour": ["Fish Bar", "Boat Club", "Market"],
    "Campus": ["Library", "Bookshop", "Canteen"],
    "Parkside": ["Garden", "Playground", "Bakery"],
    "Neon Row": ["Nightclub", "Pub", "Music Hall"],
    "Arena": ["Gym", "Pool", "Climbing Wall"],
}
EVERYWHERE = ["Cafe", "Grocer"]

# Name, category, tag.
CLASSROOM_PLACES = [
    ("Bakery", "food", "daytime"),
    ("Cafe", "food", "daytime"),
    ("Diner", "food", "dinner"),
    ("Pizzeria", "food", "dinner"),
    ("Gym", "sport", "fitness"),
    ("Pool", "sport", "fitness"),
    ("Rink", "sport", "matches"),
    ("Stadium", "sport", "matches"),
    ("Library", "culture", "quiet"),
    ("Museum", "culture", "quiet"),
    ("Opera", "culture", "stage"),
    ("Theatre", "culture", "stage"),
]
