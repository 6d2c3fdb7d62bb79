sources = []
