from discviz.base.words import first_few, first_of, shortened, some


def test_a_list_is_cut_only_when_it_is_too_long():
    assert some("abc") == first_few("abc") == "a, b, c"
    assert some("abcde") == "a, b, c and 2 more"
    assert first_few("abcd") == "a, b, c, …"
    assert (first_of("a"), first_of("abc")) == ("a", "a (and 2 more)")


def test_shortened_text_counts_its_ellipsis():
    assert (shortened("abcd", 4), shortened("abcde", 4)) == ("abcd", "abc…")
