// Whether the host can take a turn.

import type { HostState } from '../../generated/protocol';
import { context } from '../api/context';
import { host } from '../api/modules';

export function isBusy(): boolean {
  return host.isGenerating() || context().swipe.state() !== 'none';
}

export function hostState(): HostState {
  const { onlineStatus, groups, groupId, characters } = context();
  const group = groups.find(({ id }) => id === groupId);
  // When nobody in a group can speak, the host sends the user's draft instead.
  const speaks = (member: string): boolean =>
    !group?.disabled_members.includes(member) && characters.some(({ avatar }) => avatar === member);
  return {
    busy: isBusy(),
    modelConnected: onlineStatus !== 'no_connection',
    hasSpeaker: group?.members.some(speaks) ?? true,
  };
}
