from types import SimpleNamespace

import pytest

from agent.documents.blocks import csv_rows
from agent.documents.tools import file_create
from agent.documents.totals import check_totals
from messages.problems import Problem

COSTS = "Rent, 900\nFood, 300\nBus, 50\nTotal, 1340"


@pytest.mark.parametrize(
    ("table", "right"),
    [
        (COSTS, "1250"),
        (COSTS.replace("1340", "?"), "1250"),
        ("Rent, Food, Bus\n900, 300, 50\nTotal, 1340, 1340", "1250"),
        ("Rent,Food,Bus,Total\n900,300,50,1600", "1250"),
        ("Item;Qty;Cost\nTea;2;$1.10\nCake;1;$2.25\n\n**Summe:**;;$4.35", "3.35"),
        ("名称,金额\n茶,12\n咖啡,-30\n合计,42", "-18"),
    ],
)
def test_a_wrong_total_is_named_with_the_right_one(table, right):
    with pytest.raises(Problem, match=f"add up to {right}\\. "):
        check_totals(csv_rows(table))


@pytest.mark.parametrize(
    "table",
    [
        "Item,2026\nRent,900\nFood,300\nTotal,1200",
        "Tea,10\nCake,20\nSubtotal,30\nTax,6\nTotal,36",
        "Item,Price,Qty\nTea,10,2\nCake,20,3\nTotal,16,5",
        "A,33.3\nB,33.3\nC,33.3\nTotal,100",
        "A,12%\nB,30%\nTotal,21%",
        "Item;Cost\nRent;1.200,50\nFood;300\nBus;50\nTotal;1550.50",
        "Rent,900\nFood,300\nTotal due,1000",
        "Rent,Food,Total\n900,300,1200",
        "Item,Qty,Price,Total\nTea,2,3,6",
        "Total,7\nOpen,2\nClosed,3",
    ],
)
def test_a_total_that_is_right_or_may_be_no_sum_passes(table):
    assert check_totals(csv_rows(table)) is None


@pytest.mark.parametrize(("name", "content"), [("a.xlsx", COSTS), ("a.html", "|a|b|\n|-|-|\n|x|1|\n|y|2|\n|Total|9|")])
async def test_only_a_small_model_is_held_to_its_sums(make_turn, call, name, content):
    turn = make_turn(memory={"embeddings": "none"})
    turn.model = SimpleNamespace(name="SmolLM3-3B")
    with pytest.raises(Problem, match="No file was made"):
        await call(file_create, turn, filename=name, content=content)
    assert not turn.services.gateway.sent
    turn.model.name = "large-70B"
    await call(file_create, turn, filename=name, content=content)
    assert len(turn.services.gateway.sent) == 1
