import * as api from '@bx/contract';
import { RecordStories } from '@bx/governance';
import { Controller } from '@nestjs/common';
import { Endpoint } from '../http/endpoint.js';
import { Input, type Request } from '../http/input.decorator.js';

@Controller()
export class StoriesController {
  constructor(private readonly stories: RecordStories) {}

  @Endpoint({
    route: 'GET /v1/records/:businessId/story',
    summary: "List a business record's reads, requests, decisions and writes, newest first",
    params: api.storyParamsSchema,
    query: api.storyQuerySchema,
    returns: api.listOf(api.storyEventSchema),
  })
  listRecordStory(
    @Input() { caller, params, query }: Request<never, api.StoryQuery, { businessId: string }>,
  ): Promise<api.List<api.StoryEvent>> {
    return this.stories.tell(caller, params.businessId, query);
  }
}
