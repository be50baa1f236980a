# These links never leave Compose's own network, where MySQL has a certificate of its own making and PostgreSQL has none.
# Across a real network, give ssl-ca in place of ssl-mode: see docs/usage.md.
source: mysql://copier:${SOURCE_PASSWORD}@mysql/shop?ssl-mode=required
target: postgresql://loader:${TARGET_PASSWORD}@postgres/warehouse?ssl-mode=disabled
