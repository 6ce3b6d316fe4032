"""Comparing graphs: the matcher, and the scores, breakdowns and explanations built on it.

- A *lineup* has the user's *lanes*, each a layer or a system. One is the *reference*, or gold, and
  one is *judged* against it. Lanes may be the *seeds* of one system.
- A *case* is one dialogue with its gold and predicted links. Matching those gives *marks*, which
  every score counts. A *hit* is a mark with its dialogue's id, as a list shows it.
- A *judgement*, or *run*, is a lane's cases with all that qualifies their figures. A *study* makes
  judgements, and caches the work.
- A *slice* is the marks that match a pattern. A *facet* puts marks in groups, and a *breakdown*
  scores each group.
- A *counting* says which links count and how labels are averaged. The *measures* are `link`, which
  ignores labels, and `labelled`. A table's *basis* is the sentences that say what it covers.
"""
