import pytest

from foldwise_core.study.scales import guess_order


@pytest.mark.parametrize(
    ("target", "order"),
    [
        ("y", "none,mild,moderate,severe,critical"),
        ("y", "Low risk,Medium risk,High risk"),
        ("y", "very_low,Low,high,VERY-HIGH"),
        ("y", "Strongly disagree,Disagree,Neutral,Agree,Strongly agree"),
        ("cut", "Fair,Good,Very Good,Premium,Ideal"),
        ("y", "Stage I,Stage II,Stage III,Stage IV"),
        ("y", "<18,18-30,31-65,66+"),
        ("y", "1 - poor,2 - fair,3 - good"),
        ("y", "1 star,2 stars,3 stars"),
        ("quality", "3,4,5,9,10"),
        ("grade", "F,D,C,B,A"),
        ("y", "B,BB,BBB,A,AA"),
    ],
)
def test_known_scales_are_put_in_order(target, order):
    assert guess_order(sorted(order.split(",")), target) == tuple(order.split(","))


@pytest.mark.parametrize(
    ("target", "classes"),
    [
        ("species", "Adelie,Chinstrap,Gentoo"),
        ("digit", "0,1,2,3"),
        ("group", "A,B,C"),
        ("y", "low,high"),
        ("y", "low,high,unknown"),
        ("y", "type 1,type 2,type 3"),
    ],
)
def test_names_and_codes_are_left_alone(target, classes):
    assert guess_order(classes.split(","), target) == ()
