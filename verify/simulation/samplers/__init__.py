"""Samplers with the law of the dense random-matrix models, at a small part of their cost. None knows a prediction."""
