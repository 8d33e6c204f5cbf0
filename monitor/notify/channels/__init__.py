"""One module for each channel, named as the config's `kind` names it.

Each has `async def send(settings, parcel)`, which raises DeliveryError if it is not accepted.
"""
