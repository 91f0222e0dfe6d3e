"""The public datasets load as their publishers ship them."""

import pytest

COUNTED = ("kind", "active_users", "items", "interactions", "links", "places")
EXPECTED = {
    "filmtrust": ("ratings", 1508, 2071, 35_494, 1853, 0),
    "epinions": ("ratings", 40_163, 139_738, 664_824, 487_183 - 181, 0),
    "yelp": ("ratings", 16_239, 14_284, 198_397, 158_590 // 2, 0),
    "foursquare-nyc": ("counts", 3761, 3116, 46_597, 8723 - 1, 3116),
    "gowalla": ("counts", 5628, 31_803, 378_968, 46_001, 31_803),
    "lastfm": ("counts", 1892, 17_632, 92_834, 25_434 // 2, 0),
    "movielens-small": ("ratings", 610, 9724, 100_836, 0, 0),
}


@pytest.mark.parametrize("name", EXPECTED)
def test_counts_are_the_published_ones(real, name):
    assert tuple(map(real(name).summary().get, COUNTED)) == EXPECTED[name]


@pytest.mark.parametrize(
    ("name", "sizes"), [("yelp", (367_645, 83_239)), ("douban-ratings", (123_202, 13_689))]
)
def test_published_splits_are_given(real, name, sizes):
    data = real(f"published/{name}")
    assert (data.matrix.nnz, len(data.test), data.has("links")) == (*sizes, True)


@pytest.mark.parametrize("name", ["filmtrust", "epinions"])
def test_an_archive_equals_its_folder(real, name):
    assert real(f"archives/{name}.zip").fingerprint == real(name).fingerprint


def test_names_and_tags_are_read(real):
    assert {'"Weird Al" Yankovic', "Björk"} <= set(real("lastfm").items.names)
    assert {"metal", "español"} <= set(real("lastfm").tag_names)
    assert {"Animation", "funny"} <= set(real("movielens-small").tag_names)
    assert len(real("yelp").tag_names) == 511
    assert real("foursquare-nyc").matrix.sum() == 93_999
