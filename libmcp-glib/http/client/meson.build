sources = []
headers = []
private_headers = []
