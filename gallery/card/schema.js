import { registerMvuSchema } from 'https://cdn.jsdelivr.net/gh/StageDog/tavern_resource/dist/util/mvu_zod.js';

const gauge = (most) => z.coerce.number().transform((value) => _.clamp(value, 0, most));

$(() => {
  registerMvuSchema(
    z.object({
      place: z.string(),
      coins: z.coerce.number().min(0),
      vigour: gauge(10),
      cargo: z.array(z.string()).prefault([]),
    }),
  );
});
