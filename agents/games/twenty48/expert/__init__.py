"""`expert`, for 2048 on 4 × 4: exact endgames, and a search with a network of risks between them."""
