name: Site

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: write # for the branch of Colab's copies
  pages: write
  id-token: write

concurrency: site

jobs:
  publish:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - run: python run.py site "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
      - name: Replace the branch from which Colab opens its copies
        run: |
          git read-tree --empty
          git --work-tree build/site/colab add --all
          commit=$(git -c user.name=site -c user.email=site@localhost commit-tree "$(git write-tree)" -m "Colab copies of $GITHUB_SHA")
          git push --force origin "$commit:refs/heads/colab"
      - uses: actions/upload-pages-artifact@v5
        with:
          path: build/site
      - id: deploy
        uses: actions/deploy-pages@v5
