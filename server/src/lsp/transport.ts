import {
  type Connection,
  ErrorCodes,
  Message,
  type ResponseMessage,
  StreamMessageWriter,
  createConnection,
} from 'vscode-languageserver/node';
import type { Scheduler } from '../document/scheduler';

/**
 * Sends a message whose JSON is at hand in pieces. One string of them all would have to be encoded again, and a write for
 * each would wake the editor for each.
 */
export function writeEncoded(pieces: readonly Uint8Array[]): Promise<void> {
  const length = pieces.reduce((sum, piece) => sum + piece.length, 0),
    bytes = Buffer.concat([Buffer.from(`Content-Length: ${length}\r\n\r\n`), ...pieces]);
  return new Promise((resolve, reject) => process.stdout.write(bytes, error => (error ? reject(error) : resolve())));
}

/** The library's own writer waits for a later turn, behind a slice of work, and wakes the editor twice for each message. */
class PromptWriter extends StreamMessageWriter {
  override write(message: Message): Promise<void> {
    return writeEncoded([Buffer.from(JSON.stringify(message))]);
  }
}

type Phase = 'new' | 'running' | 'shut down';

/** The error that LSP names for a message that comes at the wrong time. */
function refusalOf(method: string, phase: Phase): ResponseMessage['error'] {
  if (method === 'exit') return undefined;
  if (phase === 'shut down') return { code: ErrorCodes.InvalidRequest, message: 'The server has been shut down.' };
  if (phase === 'running')
    return method === 'initialize' ? { code: ErrorCodes.InvalidRequest, message: 'The server is initialised already.' } : undefined;
  return method === 'initialize' ? undefined : { code: ErrorCodes.ServerNotInitialized, message: 'Send initialize first.' };
}

/** A connection on standard input and output, whose messages go before the scheduler's work. */
export function connect(scheduler: Scheduler): Connection {
  const writer = new PromptWriter(process.stdout);
  let phase: Phase = 'new';
  process.stdin.on('data', () => scheduler.giveWay());
  // The overloads leave out a stream with a writer, which the library takes, and then exits when the stream ends.
  return createConnection(process.stdin, writer as unknown as NodeJS.WritableStream, {
    messageStrategy: {
      handleMessage(message, handle) {
        scheduler.giveWay();
        if (!Message.isRequest(message) && !Message.isNotification(message)) return handle(message);
        const error = refusalOf(message.method, phase);
        if (error !== undefined)
          return Message.isRequest(message) ? writer.write({ jsonrpc: '2.0', id: message.id, error } as ResponseMessage) : undefined;
        if (message.method === 'initialize') phase = 'running';
        if (message.method === 'shutdown') phase = 'shut down';
        return handle(message);
      },
    },
  });
}
