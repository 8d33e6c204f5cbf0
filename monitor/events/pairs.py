"""What the scorer is told about a new headline and each of its candidates."""

import numpy as np

from monitor.events.lexicon import EMPHASIS, IN_TITLE, Array, Lexicon
from monitor.events.window import CANDIDATES, FADING_MINUTES, NO_ROW, Found

# How strongly a weighted mean favours the most similar candidates.
_SHARPNESS = 8
# So many of two headlines' weightiest terms are compared one by one.
_COMPARED = 8


def pair_features(lexicon: Lexicon, table: Array, found: Found) -> Array:
    """An array of headlines by candidates by features. The trained scorer relies on their order."""
    present = found.candidates != NO_ROW
    ours, theirs = table.take(found.rows), table.take(found.candidates)
    minutes = abs(ours["minute"][:, None] - theirs["minute"]).astype(np.float32)
    lateness = np.log1p(minutes / 60)
    our_vectors = ours["vectors"] / np.float32(127)
    their_vectors = theirs["vectors"] * np.float32(1 / 127)
    titles, wholes = (
        (their_vectors[:, :, which] @ our_vectors[:, which, :, None])[..., 0] for which in (0, 1)
    )
    cosines, overlaps = _shared_terms(lexicon, ours, theirs, found)
    likeness = (0.6 * wholes + 0.4 * cosines[1]) * np.exp(-minutes / FADING_MINUTES) * present
    both_have_names = np.minimum(ours["lengths"][:, 4, None], theirs["lengths"][..., 4]) > 0.5
    columns = [
        titles,
        wholes,
        *cosines,
        *overlaps,
        both_have_names & (cosines[-1] == 0),
        *_differences(lexicon, ours, theirs),
        likeness,
        *_among_candidates(their_vectors[:, :, 1], likeness, lateness, present),
        lateness,
        minutes / FADING_MINUTES,
        ours["outlet"][:, None] == theirs["outlet"],
    ]
    our_traits = np.broadcast_to(ours["traits"][:, None], theirs["traits"].shape)
    stacked = np.stack(np.broadcast_arrays(*columns), axis=2, dtype=np.float32)
    return np.concatenate([stacked, our_traits, theirs["traits"]], axis=2)


def _shared_terms(
    lexicon: Lexicon, ours: Array, theirs: Array, found: Found
) -> tuple[list[Array], list[Array]]:
    """Cosines of the weighed terms, and overlaps that favour terms which are rare in reach."""
    our_terms = np.where(ours["terms"], ours["terms"], -1)
    equal = our_terms[:, :, None] == theirs["terms"].reshape(len(ours), 1, -1)
    line, slot, candidate, their_slot = np.unravel_index(
        np.flatnonzero(equal), (*our_terms.shape, *theirs["terms"].shape[1:])
    )
    pair = line * CANDIDATES + candidate

    def total(values: Array) -> Array:
        return np.bincount(pair, values, theirs.size).reshape(theirs.shape)

    terms, places = our_terms[line, slot], ours["places"][line, slot]
    their_places = theirs["places"][line, candidate, their_slot]
    our_weights, their_weights = (lexicon.weighings(terms, each) for each in (places, their_places))
    cosines = [
        total(our_weights[a] * their_weights[b])
        / (ours["lengths"][:, a, None] * theirs["lengths"][..., b])
        for a, b in [(0, 0), (1, 1), (2, 2), (3, 3), (2, 3), (3, 2), (4, 4)]
    ]

    def covered(scope: Array, shared: Array) -> Array:
        whole: Array = np.square(scope * found.rarities).sum(axis=1, keepdims=True)
        return total(shared * rarities**2) / (whole + 1e-6)

    both, rarities = EMPHASIS[places] * EMPHASIS[their_places], found.rarities[line, slot]
    bursts = (lexicon.rarities[lexicon.rows(terms)] - rarities).clip(0)
    return cosines, [
        covered(EMPHASIS[ours["places"]], both),
        covered(ours["places"] & IN_TITLE, places & IN_TITLE),
        np.log1p(total(both)),
        np.log1p(total(both * bursts)),
        np.log1p(total(both / (found.counts[line, slot] + 1))),
    ]


def _differences(lexicon: Lexicon, ours: Array, theirs: Array) -> list[Array]:
    """What each title says that the other headline has no like word for.

    Reports of two disasters share most of their words, and differ in a place or in one noun.
    """
    our_rows, their_rows = (lexicon.rows(each["terms"][..., :_COMPARED]) for each in (ours, theirs))
    our_places, their_places = (each["places"][..., :_COMPARED] for each in (ours, theirs))
    our_vectors = lexicon.directions[our_rows] * np.float32(1 / 127**2)
    their_vectors = lexicon.directions[their_rows.reshape(len(ours), -1)].astype(np.float32)
    cosines = (their_vectors @ our_vectors.transpose(0, 2, 1)).reshape(*their_rows.shape, -1)
    # NumPy is slow to reduce a short last axis, so the order becomes:
    # their term, our term, the headline and its candidate.
    cosines = np.ascontiguousarray(cosines.transpose(2, 3, 0, 1))
    our_rows, our_places = (each.T[..., None].copy() for each in (our_rows, our_places))
    their_rows, their_places = (
        np.moveaxis(each, 2, 0).copy() for each in (their_rows, their_places)
    )

    def among(our_chosen: Array, their_chosen: Array) -> Array:
        return their_chosen[:, None] & our_chosen

    our_names, their_names = lexicon.names[our_rows], lexicon.names[their_rows]
    names = np.where(among(our_names, their_names), cosines, -1).max(axis=(0, 1))
    columns = [np.where(names > -1, 1 - names, 0)]
    # The second turn leaves out names and tolls, which would hide a change in what has happened.
    for our_own, their_own in (
        (our_places, their_places),
        (our_places * lexicon.happenings[our_rows], their_places * lexicon.happenings[their_rows]),
    ):
        alike, largest = cosines * among(our_own > 0, their_own > 0), []
        for rows, places, axis in ((our_rows, our_own, 0), (their_rows, their_own, 1)):
            weights = lexicon.weights[rows] * (places & IN_TITLE)
            missing = weights * (1 - alike.max(axis=axis))
            largest.append(missing.max(axis=0))
            columns.append(missing.sum(axis=0) / (weights.sum(axis=0) + 1e-6))
        columns += [*largest, np.minimum(*largest)]
    return columns


def _among_candidates(
    vectors: Array, likeness: Array, lateness: Array, present: Array
) -> list[Array]:
    """How a candidate stands among the others, which shows if it is one of a group that fits."""
    mutual = vectors @ vectors.transpose(0, 2, 1) * present[:, None]
    near_us = np.exp(_SHARPNESS * likeness[:, None]) * present[:, None]
    near_it = np.exp(_SHARPNESS * mutual) * present[:, None]

    def mean(values: Array, weights: Array) -> Array:
        sums: Array = np.einsum("hco,hco->hc", weights, values)
        totals: Array = np.einsum("hco->hc", weights)
        return sums / (totals + 1e-6)

    return [
        likeness.max(axis=1, keepdims=True),
        likeness.mean(axis=1, keepdims=True),
        mutual.mean(axis=2),
        mean(mutual, near_us),
        mean(likeness[:, None], near_it),
        mean(lateness[:, None], near_it),
    ]
