"""What every package uses: errors, limits, files, paths, progress and wording."""
