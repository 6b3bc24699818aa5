"""The encoder that `fit --model` fine-tunes: its network, its training, and the folder that holds it.

Importing any of these modules needs the extra `models`.
"""
