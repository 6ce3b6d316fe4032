"""What the window shows and computes, without Qt: pictures, totals, explanations."""
