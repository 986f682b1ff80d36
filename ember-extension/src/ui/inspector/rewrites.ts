// Applies a repair to its message, or takes it back, and says truly whether that was saved.

import type { Engine } from '../../generated/ember_wasm';
import type { AppId, FileComparison, Json, Rewrite, StoredMessage, UiResult } from '../../generated/protocol';
import { compareChatFile } from '../../host/chat/chat-file';
import { asShown } from '../../host/prompt/regex-scripts';
import { rewriteMessage, rewritten, storedMessage } from '../../host/chat/rewrite';
import { t, toast } from '../../host/api/widgets';
import { refresh } from '../../page/watch';
import { causeOf } from '../../phrase';
import { attempt, encode } from '../../runtime';

type Plan = (
  engine: Engine,
  message: Json<StoredMessage>,
  file: Json<FileComparison | null>,
) => Json<UiResult<Rewrite>>;

/** Rejects if nothing was changed. `onChanged` is called as the message changes. */
export async function applyRepair(app: AppId, text: string, onChanged: () => void): Promise<void> {
  const { index, before, rewrite } = await plan(app, (engine, message, file) =>
    engine.applyRepair(app, text, message, file),
  );
  const shown = [asShown(index, before), asShown(index, rewritten(before, rewrite))] as const;
  attempt((engine) => engine.checkShownRepair(app, ...shown));
  onChanged();
  await change(index, rewrite, t`The repair was applied. The Inspector can roll it back.`);
}

export async function rollBack(app: AppId, onChanged: () => void): Promise<void> {
  const { index, rewrite } = await plan(app, (engine, message, file) => engine.rollBackRepair(app, message, file));
  onChanged();
  await change(index, rewrite, t`The repair was rolled back.`);
}

/** Works on the message as it is now. Its position may have shifted since the dialog opened. */
async function plan(app: AppId, make: Plan): Promise<{ index: number; before: string; rewrite: Rewrite }> {
  const file = await compareChatFile();
  refresh();
  const index = attempt((engine) => engine.inspect(app)).message;
  const message = storedMessage(index);
  return { index, before: message.text, rewrite: attempt((engine) => make(engine, encode(message), encode(file))) };
}

function change(index: number, rewrite: Rewrite, success: string): Promise<void> {
  return rewriteMessage(index, rewrite).then(
    () => toast('success', success),
    (error: unknown) =>
      toast('error', t`The message has changed in this tab, but the chat could not be saved: ${causeOf(error)}`, {
        timeOut: 15_000,
      }),
  );
}
