#error Nothing here is needed.
