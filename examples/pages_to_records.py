"""Learn to turn shop pages into records, from examples alone. Nothing is downloaded.

The pages come in three layouts. They also show other products, hide the price in texts such as
"Price: $12.99", and hold the image's address in an attribute.
"""

import json

from crsklearn import TreeTransformer
from crsklearn.datasets import make_shop_pages
from crsklearn.metrics import structure_f1

pages, records = make_shop_pages(60, random_state=0)
new_pages, new_records = make_shop_pages(100, random_state=1)

model = TreeTransformer(random_state=0).fit(pages, records)
predicted = model.predict(new_pages)

n_exact = sum(guess == record for guess, record in zip(predicted, new_records, strict=True))
print(json.dumps(predicted[0], indent=2))
print(f"exact records: {n_exact} of {len(new_records)}")
print(f"structure F1: {structure_f1(new_records, predicted):.3f}")
