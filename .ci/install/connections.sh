#!/usr/bin/env bash
# Real MCP servers and a real IMAP server, for the tests marked `server`.
set -euo pipefail

dpkg -s dovecot-imapd >/dev/null 2>&1 || DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends dovecot-imapd
command -v npm >/dev/null || DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends nodejs npm

for server in filesystem everything; do
    command -v "mcp-server-$server" >/dev/null || npm install -g "@modelcontextprotocol/server-$server@2026.8.31"
done
