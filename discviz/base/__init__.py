"""What every package uses: errors, limits, files, paths, progress, child processes and wording."""
