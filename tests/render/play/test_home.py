"""The home menu, which is built from the registry and the views' cards."""

from harness import registered
from toys import Pays

from swipegym.envs.twenty48 import Twenty48
from swipegym.render.play import home
from swipegym.render.tabletop.grid import GridView
from swipegym.render.view import Card


def test_the_built_in_games_fill_two_pages_in_order():
    alone, matches = ([card.title for card in page.cards] for page in home.pages()[:2])
    assert alone == ["2048", "Words", "Black To White", "Bubble Shooter", "2048 3D", "2048 4D"]
    assert matches == ["2048 duel", "Words duel", "Black To White duel", "Bubble versus", "Slider", "Placer"]


def test_a_users_game_has_its_views_card_or_else_a_plain_one():
    class OwnView(GridView):
        cards = (Card("mine/Drawn-v0", "A card of its own"),)

    class Drawn(Pays):
        view = OwnView

    with registered(Drawn, "mine/Drawn-v0"), registered(Twenty48, "mine/SameView-v0"):
        yours = home.pages()[2]
    assert yours.title == "Yours"
    assert [*yours.cards[-2:]] == [*OwnView.cards, Card("mine/SameView-v0", "Same View")]
