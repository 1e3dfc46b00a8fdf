import { type Connection, type Message, StreamMessageWriter, createConnection } from 'vscode-languageserver/node';
import type { Scheduler } from './scheduler';

/** The library's own writer waits for a later turn, behind a slice of work, and wakes the editor twice for each message. */
class PromptWriter extends StreamMessageWriter {
  override write(message: Message): Promise<void> {
    return new Promise((resolve, reject) => {
      const body = JSON.stringify(message);
      process.stdout.write(`Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`, error => (error ? reject(error) : resolve()));
    });
  }
}

/** A connection on standard input and output, whose messages go before the scheduler's work. */
export function connect(scheduler: Scheduler): Connection {
  process.stdin.on('data', () => scheduler.giveWay());
  // The overloads leave out a stream with a writer, which the library takes, and then exits when the stream ends.
  return createConnection(process.stdin, new PromptWriter(process.stdout) as unknown as NodeJS.WritableStream, {
    messageStrategy: {
      handleMessage(message, handle) {
        scheduler.giveWay();
        return handle(message);
      },
    },
  });
}
