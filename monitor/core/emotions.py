"""The seven emotions."""

from typing import Literal, get_args

Emotion = Literal["anger", "disgust", "fear", "happiness", "neutral", "sadness", "surprise"]

EMOTIONS: tuple[Emotion, ...] = get_args(Emotion)
NEGATIVE: tuple[Emotion, ...] = ("anger", "disgust", "fear", "sadness")

ARABIC_NAMES: dict[Emotion, str] = {
    "anger": "غضب",
    "disgust": "اشمئزاز",
    "fear": "خوف",
    "happiness": "فرح",
    "neutral": "محايد",
    "sadness": "حزن",
    "surprise": "دهشة",
}
