export const CHANNELS = {
  call: 'voxkin:call',
  cancel: 'voxkin:cancel',
  event: 'voxkin:event',
  dropped: 'voxkin:dropped',
  port: 'voxkin:port',
} as const;
