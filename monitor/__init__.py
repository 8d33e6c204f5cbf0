"""Label Arabic headlines with the emotion they evoke.

>>> from monitor import Classifier
>>> Classifier().classify("مقتل عشرة أشخاص في انهيار مبنى").emotion
'sadness'
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from monitor.emotion.classifier import Classifier, Prediction

__all__ = ["Classifier", "Prediction"]


def __getattr__(name: str) -> object:
    # Imported on first use, so that commands which label nothing do not wait for ONNX Runtime.
    if name in __all__:
        from monitor.emotion import classifier

        return getattr(classifier, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
