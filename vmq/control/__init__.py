"""The use cases: what people ask for, what hosts report, and what time brings."""
