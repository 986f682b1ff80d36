// The host's events that an app can listen to, under their names in `tavern_events`.
// Each carries a message's id, the chat's length, or nothing.

export const HOST_EVENTS = {
  MESSAGE_SENT: 'message_sent',
  MESSAGE_RECEIVED: 'message_received',
  MESSAGE_UPDATED: 'message_updated',
  MESSAGE_EDITED: 'message_edited',
  MESSAGE_SWIPED: 'message_swiped',
  MESSAGE_DELETED: 'message_deleted',
  USER_MESSAGE_RENDERED: 'user_message_rendered',
  CHARACTER_MESSAGE_RENDERED: 'character_message_rendered',
  GENERATION_STOPPED: 'generation_stopped',
  GENERATION_ENDED: 'generation_ended',
  CHAT_CHANGED: 'chat_id_changed',
};

/** Those that a prompt waits for. Their listeners hear of them at the gate. */
export const PROMPT_EVENTS = {
  MESSAGE_SENT: HOST_EVENTS.MESSAGE_SENT,
  GENERATION_STARTED: 'generation_started',
  GENERATION_AFTER_COMMANDS: 'GENERATION_AFTER_COMMANDS',
};

export const MVU_UPDATE_ENDED = 'mag_variable_update_ended';

/** What the value for a message's text holds. */
export interface MessageText {
  name: string;
  role: 'user' | 'assistant' | 'system';
  is_hidden: boolean;
  message: string;
  swipe_id: number;
  swipes: string[];
}
