// Asks mcpd about a file through the official TypeScript client. Arguments: the server, and "auto" or "legacy".
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';

const [command, mode] = process.argv.slice(1);
const client = new Client({ name: 'e2e', version: '1' }, { versionNegotiation: { mode } });
await client.connect(new StdioClientTransport({ command, env: process.env }));
await client.listTools();
const result = await client.callTool(
  { name: 'ollama_chat', arguments: { prompt: 'What is this file about?', files: ['a.txt'] } },
  { onprogress: (update) => console.log('progress:', update.message) },
);
console.log('version:', client.getNegotiatedProtocolVersion());
console.log(result.content[0].text);
await client.close();
