from django.dispatch import Signal

#: Staff have saved a creation's review. It has `creation`, `by` and `verdict`, which
#: is "approved", "down" or empty. It is sent in the transaction.
reviewed = Signal()
