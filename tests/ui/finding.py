def control(widgets, key):
    """The one of an `AppTest`'s widgets that `controls.held` drew under `key`."""
    (found,) = [each for each in widgets if (each.key or "").startswith(f"widget:{key}:")]
    return found
